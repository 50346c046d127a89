-- Sorted and without repeats, so that equal sets are equal arrays.
create or replace function ledger_data.scope_set(p_scopes text[]) returns text[]
language plpgsql immutable as $$
begin
    if cardinality(p_scopes) = 1 then
        return p_scopes;
    end if;
    return array(select distinct scope collate "C" from unnest(p_scopes) scope order by 1);
end
$$;
