// A read gives what was last written.
module registered_read(input clk, input we, input [15:0] wa, ra, input [31:0] wd);
  reg [31:0] mem [0:65535];
  (* anyconst *) reg [15:0] fa;
  reg [31:0] fd, q; reg valid = 0, hit = 0; reg [31:0] expect_q;
  always @(posedge clk) begin
`ifdef BUG
    if (we && wa != ra) mem[wa] <= wd;
`else
    if (we) mem[wa] <= wd;
`endif
    if (we && wa == fa) begin fd <= wd; valid <= 1; end
    q <= mem[ra]; hit <= valid && ra == fa; expect_q <= fd;
    if (hit) assert (q == expect_q);
  end
endmodule
