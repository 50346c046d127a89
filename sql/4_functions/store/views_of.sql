-- The ways in which readers can see something to which these sets of scopes matter, each set given as text.
-- A row's kind is `stored` for a view to store; `wider` where the holders of `scopes` pass over the view `other`; and
-- `unstored` where they have no stored view unless they also hold `other`.
create or replace function ledger_data.views_of(p_sets text[]) returns table (kind text, scopes text[], other text[])
language plpgsql stable rows 1 as $$
declare
    v_views text[] := case when cardinality(p_sets) = 1 then p_sets else ledger_data.scope_unions(p_sets) end;
begin
    return query select 'stored', v::text[], null::text[] from unnest(v_views) v;
    if cardinality(v_views) > 1 then
        return query
        select distinct 'wider', ledger_data.scope_set(v::text[] || s::text[]), v::text[]
        from unnest(v_views) v, unnest(p_sets) s where not s::text[] <@ v::text[];
    elsif cardinality(p_sets) > 1 then
        return query select 'unstored', s::text[], v_views[1]::text[] from unnest(p_sets) s;
    end if;
end
$$;
