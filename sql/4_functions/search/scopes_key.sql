-- Stands for a set of scopes in an index, where the set itself might not fit.
create or replace function ledger_data.scopes_key(p_scopes text[]) returns bigint
language sql stable as $$
    select hashtextextended(p_scopes::text, 0)
$$;
