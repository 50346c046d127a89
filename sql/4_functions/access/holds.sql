-- May a writer use these scopes? Unlike ledger.scopes(), * here covers scopes that nothing uses yet.
create or replace function ledger_data.holds(p_scopes text[]) returns boolean
language sql stable as $$
    select case current_setting('ledger.scopes')
        when '*' then true
        else p_scopes <@ current_setting('ledger.scopes')::text[]
    end
$$;
