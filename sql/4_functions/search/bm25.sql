-- One term's part of a score, with the usual k1 = 1.2 and b = 0.75.
create or replace function ledger_data.bm25(p_rarity float8, p_frequency float8, p_length float8, p_mean_length float8)
returns float8
language sql immutable as $$
    select p_rarity * p_frequency * 2.2 / (p_frequency + 1.2 * (0.25 + 0.75 * p_length / p_mean_length))
$$;
