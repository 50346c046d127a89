-- When these claims were observed, and whether they could have got that time by default.
create or replace function ledger_data.stored_observations(p_claim_ids text[])
returns table (claim_id text, observed_at timestamptz, is_default boolean)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    return query
    select c.claim_id, c.observed_at, exists (
        select from ledger_data.publications
        where tenant_id = v_tenant and revision_no = c.revision_no and published_at = c.observed_at
    )
    from ledger_data.claims c where c.tenant_id = v_tenant and c.claim_id = any(p_claim_ids) and ledger_data.holds(c.scopes);
end
$$;
call ledger_data.expose('ledger_data.stored_observations', '{ledger_service}');
