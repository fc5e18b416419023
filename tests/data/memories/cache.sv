// A hit gives what the memory holds.
module cache(input clk, input we, re, input [15:0] a, input [31:0] wd);
  reg [31:0] mem [0:65535];
  reg [3:0] ok = 0; reg [15:0] tag [0:3]; reg [31:0] line [0:3];
  (* anyconst *) reg [15:0] fa;
  wire hit = ok[a[1:0]] && tag[a[1:0]] == a;
  always @(posedge clk) begin
`ifdef BUG
    if (we) mem[a] <= wd;
`else
    if (we) begin mem[a] <= wd; if (hit) line[a[1:0]] <= wd; end
`endif
    else if (re && !hit) begin ok[a[1:0]] <= 1; tag[a[1:0]] <= a; line[a[1:0]] <= mem[a]; end
    if (re && hit && a == fa) assert (line[a[1:0]] == mem[a]);
  end
endmodule
