-- All the FactVersions of the facts that these claims are about.
create or replace function ledger_data.versions_beside(r ledger_data.reading, p_claim_nos bigint[], p_is_served boolean)
returns setof ledger_data.version_row
language plpgsql stable as $$
declare
    v_fact_ids text[];
    v_fellows bigint[];
begin
    if not p_is_served then
        v_fellows := ledger_data.fellow_claims(r, p_claim_nos);
        return query select * from ledger_data.version_rows(r, ledger_data.judged_sides(r, v_fellows, p_to_store => false));
        return;
    end if;
    v_fact_ids := array(
        select ledger_data.fact_id(k.subject_id, k.predicate, case when not k.is_single then k.value_key end)
        from ledger_data.known_claims(r, p_claim_nos) k
    );
    return query
    select v.* from ledger_data.stored_versions v cross join ledger_data.in_view(r, v.claim_no, v.scopes)
    where v.tenant_id = r.tenant_id and v.fact_id = any(v_fact_ids);
end
$$;
