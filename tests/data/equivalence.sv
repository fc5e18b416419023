// Pairs for tests/test_equivalence.py.
module flop (input clk, rst, en, input [3:0] d, output reg [3:0] q);
  always @(posedge clk) if (rst) q <= 0; else if (en) q <= d;
endmodule
module flop_renamed (input clk, rst, en, input [3:0] d, output [3:0] q);
  reg [1:0] high, low;
  assign q = {high, low};
  always @(posedge clk) {high, low} <= {4{!rst}} & (en ? d : q);
endmodule
module flop_inverted (input clk, rst, en, input [3:0] d, output [3:0] q);
  reg [3:0] n;
  assign q = ~n;
  always @(posedge clk) if (rst) n <= '1; else if (en) n <= ~d;
endmodule
module flop_initialised (input clk, rst, en, input [3:0] d, output reg [3:0] q = 0);
  always @(posedge clk) if (rst) q <= 0; else if (en) q <= d;
endmodule
module flop_falling (input clk, rst, en, input [3:0] d, output reg [3:0] q);
  always @(negedge clk) if (rst) q <= 0; else if (en) q <= d;
endmodule
module flop_asynchronous (input clk, rst, en, input [3:0] d, output reg [3:0] q);
  always @(posedge clk or posedge rst) if (rst) q <= 0; else if (en) q <= d;
endmodule
module flop_gated (input clk, rst, en, input [3:0] d, output reg [3:0] q);
  reg open;
  always_latch if (!clk) open = en || rst;
  wire gated = clk & open;
  always @(posedge gated) q <= rst ? 0 : d;
endmodule
module flop_assuming (input clk, rst, en, input [3:0] d, output reg [3:0] q);
  always @(posedge clk) if (rst) q <= 0; else q <= d;
  always @* always_on: assume (en);
  always @* not_compared: assert (q != 3);
endmodule
module flop_extended (input clk, rst, en, hold, input [3:0] d, output reg [3:0] q, output busy);
  assign busy = hold;
  always @(posedge clk) if (rst) q <= 0; else if (en && !hold) q <= d;
endmodule
module flop_misfit (input clk, output rst, input [4:0] d, output [3:0] q);
endmodule

module binary (input clk, rst, go, output done);
  reg [1:0] state;
  assign done = state == 2;
  always @(posedge clk) if (rst) state <= 0; else if (go) state <= done ? 0 : state + 1;
endmodule
module one_hot (input clk, rst, go, output done);
  reg [2:0] state;
  assign done = state[2];
  always @(posedge clk) if (rst) state <= 1; else if (go) state <= {state[1:0], state[2]};
endmodule

module add_late (input clk, rst, input [15:0] a, b, output reg [15:0] sum);
  reg [15:0] x, y;
  always @(posedge clk) {x, y, sum} <= rst ? 0 : {a, b, sum + (x ^ y)};
endmodule
module add_early (input clk, rst, input [15:0] a, b, output reg [15:0] sum);
  reg [15:0] both;
  always @(posedge clk) {both, sum} <= rst ? 0 : {a ^ b, sum + both};
endmodule

module memory (input clk, we, input [2:0] to, from, input [7:0] d, output [7:0] q);
  reg [7:0] words [8];
  assign q = words[from];
  always @(posedge clk) if (we) words[to] <= d;
endmodule
module memory_renamed (input clk, we, input [2:0] to, from, input [7:0] d, output [7:0] q);
  reg [7:0] store [8];
  assign q = store[-(~from) - 3'd1];
  always @(posedge clk) store[to] <= we ? d : store[to];
endmodule
module memory_in_registers (input clk, we, input [2:0] to, from, input [7:0] d, output [7:0] q);
  reg [7:0] cells [8];
  assign q = cells[from];
  for (genvar i = 0; i < 8; i++) always @(posedge clk) if (we && to == i) cells[i] <= d;
endmodule
module memory_forgetful (input clk, we, input [2:0] to, from, input [7:0] d, output [7:0] q);
  reg [7:0] store [8];
  assign q = store[from];
  always @(posedge clk) if (we && to != 5) store[to] <= d;
endmodule

module x_case (input [1:0] s, input [3:0] a, b, output reg [3:0] o);
  always @* case (s) 0: o = a; 1: o = b; 2: o = 'x; default: o = 'x; endcase
endmodule
module x_default (input [1:0] s, input [3:0] a, b, output reg [3:0] o);
  always @* begin o = 'x; if (s == 1) o = b; if (s == 0) o = a; end
endmodule
module x_resolved (input [1:0] s, input [3:0] a, b, output [3:0] o);
  assign o = s[0] ? b : a;
endmodule
module x_inverted (input [1:0] s, input [3:0] a, b, output [3:0] o);
  assign o = ~(s[1] ? 4'bx : ~(s[0] ? b : a));
endmodule
module x_twice (input s, output o, p);
  assign o = s ? 1'bx : 1'b0, p = o ^ (s ? 1'bx : 1'b0);
endmodule
module x_once (input s, output o, p);
  assign o = s ? 1'bx : 1'b0, p = 0;
endmodule

module pad #(parameter EAGER = 0) (input en, d, inout pin);
  assign pin = en || EAGER ? d : 1'bz;
endmodule

module box (input [3:0] a, output [3:0] y);
  assign y = 0;
endmodule
module boxed #(parameter FLIP = 0) (input [3:0] a, output [3:0] y);
  box u (a ^ 4'(FLIP), y);
endmodule
