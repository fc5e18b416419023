from btor2smt.bits.clauses import Definer as Definer
