// An output's initialiser counts however the port is declared, and before later initialisers.
module listed (clk, r, w, .named(inner), {high, low});
  input clk;
  output reg [3:0] r = 5;
  output integer w = -2;
  output reg [1:0] inner = 2;
  output reg high = 1, low = 0;
  reg [3:0] copy = r;
  always @(posedge clk) r <= r + 1;
endmodule

module declared (input clk, output reg [3:0] r = 7);
  reg [3:0] copy = r;
  always @(posedge clk) r <= r + 1;
endmodule

module top (clk, own);
  input clk;
  output logic [3:0] own = 3;
  wire [3:0] a, b;
  wire [31:0] w;
  wire [1:0] named, pair;
  listed l (clk, a, w, named, pair);
  listed open (.clk(clk));
  declared d (clk, b);
  always @(posedge clk) own <= own + 1;
  always @* begin
    ok_listed: assert (a == own + 4'd2 && w == -2 && named == 2 && pair == 2'b10);
    ok_unconnected: assert (open.r == a);
    ok_declared: assert (b == own + 4'd4);
    ok_seen_by_later_ones: assert (l.copy == 5 && d.copy == 7);
    at2_counts_on: assert (own != 5);
  end
endmodule
