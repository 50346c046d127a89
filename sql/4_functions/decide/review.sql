create function ledger_data.review(p_claim_ids text[], p_verdict text, p_reason text, p_actor text) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_claim_nos bigint[];
    v_retracted text;
    e ledger_data.entry;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    v_claim_nos := ledger_data.require_targets(v_tenant, 'claim', p_claim_ids);
    select d.claim_id into v_retracted
    from unnest(v_claim_nos) n, ledger_data.latest_decision(v_tenant, n, null) d
    where d.state = 'retracted';
    if found then
        raise sqlstate 'LG001' using
            message = format('Claim %s is retracted. Reinstate it before reviewing it.', v_retracted);
    end if;

    e := ledger_data.open_entry(v_tenant, p_actor);
    insert into ledger_data.reviews
    select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), record_no, claim_id, p_verdict, p_reason
    from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_claim_nos);
    perform ledger_data.enqueue(v_tenant, 'promote', ledger_data.apply_rulings(e, 'review', v_claim_nos));
end
$$;
