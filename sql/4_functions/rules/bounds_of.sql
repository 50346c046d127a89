create or replace function ledger_data.bounds_of(p_terms tstzmultirange, p_endings ledger_data.ending[]) returns timestamptz[]
language plpgsql immutable as $$
begin
    return array(
        select unnest(array[lower(span), upper(span)])
        from (select unnest(p_terms) union all select span from unnest(p_endings)) spans (span)
    );
end
$$;
