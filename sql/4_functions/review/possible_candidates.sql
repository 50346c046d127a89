-- The caller's claims that may be candidates: those that were stored as such, and those whose stored rows are behind.
create or replace function ledger_data.possible_candidates() returns bigint[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
    v_claim_nos bigint[] := ledger_data.marked_records(v_tenant, p_with_new => true);
begin
    v_claim_nos := v_claim_nos || array(select claim_no from ledger_data.stored_candidates where tenant_id = v_tenant);
    return array(
        select record_no from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_claim_nos) and scopes <@ v_scopes
    );
end
$$;
call ledger_data.expose('ledger_data.possible_candidates', '{ledger_analyst, ledger_service, ledger_worker}');
