-- The claims that a reading may see and that other weights could accept, and those that a reviewer decided, fact by
-- fact. A candidate's runs are in no decision yet, so they are worked out here.
create or replace function ledger_data.claims_to_weigh(r ledger_data.reading)
returns table (claims ledger_data.known_claim[])
language plpgsql stable as $$
declare
    v_claim_nos bigint[] := array(select record_no from ledger_data.claims where tenant_id = r.tenant_id and scopes <@ r.scopes);
    v_candidates bigint[] := array(
        select k.claim_no
        from (select * from ledger_data.known_claims(r, v_claim_nos) where state = 'candidate' offset 0) k,
            ledger_data.ruling(r, '{}', row(k.*)::ledger_data.known_claim) g
        where g.ruling is null
    );
    v_sightings jsonb := ledger_data.sightings(r.tenant_id, v_candidates, '{}');
    v_open jsonb := (select jsonb_object_agg(claim_no, true) from unnest(v_candidates) claim_no);
begin
    return query
    select array_agg(jsonb_populate_record(
        -- Confidence stands in for strength, until `reweighed` gives the claim a weight.
        k::ledger_data.known_claim, jsonb_build_object('strength', c.confidence) || coalesce(v_sightings -> k.claim_no::text, '{}')
    ))
    from ledger_data.known_claims(r, v_claim_nos) k, lateral (
        select confidence from ledger_data.claims where tenant_id = r.tenant_id and record_no = k.claim_no offset 0
    ) c
    where k.stands or v_open ? k.claim_no::text or k.state = 'rejected' and k.reviewed
    group by k.subject_id, k.predicate, case when not k.is_single then k.value_key end;
end
$$;
