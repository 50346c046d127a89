-- Every union of some of these sets of scopes, each given as text: the ways in which readers can see merges that have
-- them. Where those would be too many to store, only the union of all.
create or replace function ledger_data.scope_unions(p_sets text[]) returns text[]
language plpgsql stable as $$
declare
    c_most constant integer := 16;
    v_unions text[] := '{}';
    v_set text;
begin
    foreach v_set in array p_sets loop
        v_unions := array(
            select v_set
            union
            select unnest(array[u, ledger_data.scope_set(u::text[] || v_set::text[])::text]) from unnest(v_unions) u
        );
        if cardinality(v_unions) > c_most then
            return array[ledger_data.scope_set(array(select unnest(s::text[]) from unnest(p_sets) s))::text];
        end if;
    end loop;
    return v_unions;
end
$$;
