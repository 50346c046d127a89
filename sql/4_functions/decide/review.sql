-- A verdict on a reworded claim is about its new sentence. p_reworded_in names that revision, for a loaded verdict.
create or replace function ledger_data.review(
    p_claim_ids text[], p_verdict text, p_reason text, p_actor text, p_reworded_in text default null
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_claim_nos bigint[];
    v_claim_id text;
    e ledger_data.entry;
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    v_claim_nos := ledger_data.require_targets(v_tenant, 'claim', p_claim_ids);
    select d.claim_id into v_claim_id
    from unnest(v_claim_nos) n, ledger_data.latest_decision(v_tenant, n, null) d
    where d.state = 'retracted';
    if found then
        raise sqlstate 'LG001' using
            message = format('Claim %s is retracted. Reinstate it before reviewing it.', v_claim_id);
    end if;
    select claim_id into v_claim_id from ledger_data.claims
    where tenant_id = v_tenant and record_no = any(v_claim_nos) and grounding = 'not found';
    if found then
        raise sqlstate 'LG001' using message = format(
            'The quote of claim %s is not in its document. If it is true, append it with a quote that is.', v_claim_id
        );
    end if;

    e := ledger_data.open_entry(v_tenant, p_actor);
    with reviewed as materialized (
        select c.scopes, c.record_no, c.claim_id, coalesce(p_reworded_in, w.revision) as revision
        from ledger_data.claims c left join ledger_data.rewording(v_tenant, c.record_no, c.document_id) w on true
        where c.tenant_id = v_tenant and c.record_no = any(v_claim_nos)
    )
    insert into ledger_data.reviews
    select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), record_no, claim_id, p_verdict, p_reason, revision
    from reviewed;

    -- A review also reaches the re-extractions of its statement.
    r := ledger_data.whole_reading(v_tenant);
    v_claim_nos := array(
        select key::bigint from jsonb_each(ledger_data.verdicts(r, ledger_data.fellow_claims(r, v_claim_nos)))
        where (value -> 2)::bigint in (select unnest(v_claim_nos))
    );
    perform ledger_data.enqueue(v_tenant, 'promote', ledger_data.apply_rulings(e, 'review', v_claim_nos));
end
$$;
call ledger_data.expose('ledger_data.review', '{ledger_reviewer}');
