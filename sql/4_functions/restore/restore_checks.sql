-- The checks of extracted claims' quotes that an export carries. A claim that has one already keeps it.
create or replace function ledger_data.restore_checks(p_rows jsonb) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_checks record;
begin
    for v_checks in
        select array_agg(c.record_no) as claim_nos, array_agg(g.is_supported) as are_supported, g.checker
        from jsonb_to_recordset(p_rows) g (claim_id text, is_supported boolean, checker text), lateral (
            select record_no from ledger_data.claims
            where tenant_id = v_tenant and claim_id = g.claim_id and grounding = 'found' and ledger_data.holds(scopes)
            offset 0
        ) c
        where not exists (select from ledger_data.support_checks where tenant_id = v_tenant and claim_no = c.record_no offset 0)
        group by g.checker
    loop
        perform ledger_data.store_checks(v_checks.claim_nos, v_checks.are_supported, v_checks.checker);
    end loop;
end
$$;
call ledger_data.expose('ledger_data.restore_checks', '{ledger_reviewer}');
