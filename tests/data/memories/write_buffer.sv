// A buffered write is forwarded until it reaches the memory.
module write_buffer(input clk, input we, drain, input [19:0] wa, ra, input [63:0] wd);
  reg [63:0] mem [0:(1<<20)-1];
  reg full = 0; reg [19:0] ba; reg [63:0] bd;
  (* anyconst *) reg [19:0] fa; reg [63:0] fd; reg valid = 0;
  wire [63:0] q = full && ba == ra ? bd : mem[ra];
  always @(posedge clk) begin
`ifdef BUG
    if (full && drain) begin mem[ba] <= bd; full <= 0; end
`else
    if (full && (drain || we)) begin mem[ba] <= bd; full <= 0; end
`endif
    if (we) begin full <= 1; ba <= wa; bd <= wd; end
    if (we && wa == fa) begin fd <= wd; valid <= 1; end
    if (valid && ra == fa) assert (q == fd);
  end
endmodule
