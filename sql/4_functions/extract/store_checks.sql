create or replace function ledger_data.store_checks(p_claim_nos bigint[], p_are_supported boolean[], p_checker text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry := ledger_data.open_entry(v_tenant, 'check');
begin
    with checked as materialized (
        select c.scopes, c.record_no, c.claim_id, g.is_supported
        from unnest(p_claim_nos, p_are_supported) g (claim_no, is_supported)
        join ledger_data.claims c on c.tenant_id = v_tenant and c.record_no = g.claim_no
    )
    insert into ledger_data.support_checks
    select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), record_no, claim_id, is_supported, p_checker
    from checked
    on conflict do nothing;
    perform ledger_data.enqueue(v_tenant, 'validate', p_claim_nos);
end
$$;
call ledger_data.expose('ledger_data.store_checks', '{ledger_worker}');
