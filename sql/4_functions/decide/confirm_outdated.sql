-- Records that the changed sentences around these claims' quotes no longer make them. That takes them off the review
-- queue and changes no state, so each still counts for the time before the change.
create or replace function ledger_data.confirm_outdated(p_claim_ids text[], p_reason text, p_actor text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_claim_nos bigint[];
    v_claim_id text;
    e ledger_data.entry;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    v_claim_nos := ledger_data.require_targets(v_tenant, 'claim', p_claim_ids);
    select c.claim_id into v_claim_id
    from ledger_data.claims c left join ledger_data.latest_decision(v_tenant, c.record_no, null) d on true
    where c.tenant_id = v_tenant and c.record_no = any(v_claim_nos) and d.is_reworded is not true;
    if found then
        raise sqlstate 'LG001' using message = format(
            'Claim %s was not outdated by a changed sentence, so there is nothing to confirm. If it is wrong, reject it.',
            v_claim_id
        );
    end if;
    e := ledger_data.open_entry(v_tenant, p_actor);
    with confirmed as materialized (
        select c.scopes, c.record_no, c.claim_id, w.revision
        from ledger_data.claims c, ledger_data.rewording(v_tenant, c.record_no, c.document_id) w
        where c.tenant_id = v_tenant and c.record_no = any(v_claim_nos)
    )
    insert into ledger_data.reviews
    select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), record_no, claim_id, 'outdated', p_reason, revision
    from confirmed;
end
$$;
call ledger_data.expose('ledger_data.confirm_outdated', '{ledger_reviewer}');
