-- The exact text that the log hashed for a claim.
create or replace function ledger_data.logged_claim(p_claim_id text) returns table (record_no bigint, body text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_claim_no bigint := (ledger_data.targeted_claims(v_tenant, ledger.scopes(), 'claim', p_claim_id))[1];
begin
    return query
    select r.record_no, r.body from ledger_data.records(v_tenant) r where r.record_no = v_claim_no;
end
$$;
call ledger_data.expose('ledger_data.logged_claim', '{ledger_service, ledger_worker}');
