-- Bound now, like `similarity`.
create or replace function ledger_data.signs(a halfvec) returns varbit
language sql immutable
return binary_quantize(a);

create or replace function ledger_data.unlike_signs(a varbit, b varbit) returns float8
language sql immutable
return hamming_distance(a, b);
