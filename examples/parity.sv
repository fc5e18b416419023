// Finds a word's parity, a bit in each enabled cycle, and stops once no 1 is left.
// It is correct, but its proof needs help: docs/stuck.md gives it.
module parity #(parameter WIDTH = 128) (
    input  logic             clk,
    input  logic             load,
    input  logic             enable,
    input  logic [WIDTH-1:0] word,
    output logic             done,
    output logic             odd = 0
);
  logic [WIDTH-1:0] rest = 0;
  logic [15:0] words_seen = 0;

  assign done = rest == 0;

  always_ff @(posedge clk)
    if (load) begin
      rest <= word;
      odd <= 0;
      words_seen <= words_seen + 1;
    end else if (enable) begin
      rest <= rest >> 1;
      odd  <= odd ^ rest[0];
    end

`ifdef FORMAL
  logic expected = 0;
  always_ff @(posedge clk) if (load) expected <= ^word;
  always_comb if (done) a_parity : assert (odd == expected);
`endif
endmodule
