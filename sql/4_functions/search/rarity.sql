-- BM25's weight for a term that p_holding of p_items hold.
create or replace function ledger_data.rarity(p_holding float8, p_items float8) returns float8
language sql immutable as $$
    select ln(1 + (p_items - p_holding + 0.5) / (p_holding + 0.5))
$$;
