// A register of each kind of type, for the tests of expressions that name them.
package p;
  typedef enum logic [1:0] {A, B, C} letter_t;
endpackage

module unit (input logic clk, input logic [2:0] d);
  typedef enum logic [1:0] {X, Y, Z} axis_t;
  axis_t axis;
  logic [2:0] held;
  always_ff @(posedge clk) {axis, held} <= {d[1:0], d};
endmodule

module top (input logic clk, input logic [15:0] d);
  typedef enum logic [1:0] {IDLE, RUN, STOP} state_t;
  typedef struct packed {state_t op; logic signed [2:0] offset; logic valid;} request_t;
  state_t state;
  p::letter_t letter;
  request_t request;
  logic signed [3:0] balance;
  logic signed sign;
  logic [0:3] rising;
  logic [7:4] upper;
  logic [1:0][1:0] pairs;
  logic \a.b ;
  logic [2:0] memory[0:63], shifted[10:109];
  logic [1:0] grid[2][3];

  for (genvar i = 0; i < 2; i++) begin : lane
    unit u (clk, d[i+:3]);
  end

  always_ff @(posedge clk) begin
    {state, letter, request, balance, sign} <= d[14:0];
    {rising, upper, pairs, \a.b } <= d[15:3];
    memory[d[5:0]] <= d[8:6];
    shifted[d[6:0]] <= d[9:7];
    grid[d[0]][d[2:1]] <= d[6:5];
  end
endmodule
