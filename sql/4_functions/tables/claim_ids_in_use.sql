-- Those of these ids that `append_claims` would refuse for a new claim, as it would tell the writer.
create or replace function ledger_data.claim_ids_in_use(p_claim_ids text[]) returns setof text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    return query select claim_id from ledger_data.claims where tenant_id = v_tenant and claim_id = any(p_claim_ids);
end
$$;
call ledger_data.expose('ledger_data.claim_ids_in_use', '{ledger_service}');
