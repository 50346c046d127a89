-- Retracts or reinstates targets, and decides their claims at once, so that no read waits for a worker.
-- Returns how many of the caller's visible claims changed state.
create or replace function ledger_data.record_withdrawal(
    p_action text, p_kind text, p_targets text[], p_reason text, p_actor text
) returns integer
language plpgsql as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_visible int8multirange;
    v_claim_nos bigint[];
    v_changed bigint[];
    v_named_nos bigint[];
    v_withdrawal_nos bigint[];
    e ledger_data.entry;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    v_visible := ledger_data.number_set(ledger_data.require_targets(v_tenant, p_kind, p_targets));
    e := ledger_data.open_entry(v_tenant, p_actor);

    with written as (
        insert into ledger_data.withdrawals
        with changed as materialized (
            select t.target,
                coalesce(
                    standing.scopes,
                    (select scopes from ledger_data.claims
                        where p_kind = 'claim' and tenant_id = v_tenant and claim_id = t.target),
                    (select scopes from ledger_data.documents
                        where p_kind = 'document' and tenant_id = v_tenant and document_id = t.target),
                    '{}'
                ) as scopes
            from (select distinct unnest(p_targets)) t (target)
            left join ledger_data.withdrawal(v_tenant, p_kind, t.target) standing on true
            where (standing.target is null) = (p_action = 'retract')
        )
        select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), p_action, p_kind, target, p_reason from changed
        returning record_no
    )
    select array_agg(record_no) into v_withdrawal_nos from written;
    if v_withdrawal_nos is null and p_action = 'reinstate' then
        raise sqlstate 'LG001' using message = format(
            'The %s %s was not itself retracted or erased. See ledger.withdrawals for what was.',
            p_kind, quote_literal(p_targets[1])
        );
    end if;

    v_claim_nos := array(
        select unnest(ledger_data.targeted_claims(v_tenant, ledger_data.all_scopes(v_tenant), p_kind, target))
        from unnest(p_targets) target
    );
    v_changed := ledger_data.apply_rulings(e, p_action, v_claim_nos);
    perform ledger_data.enqueue(v_tenant, 'validate', v_withdrawal_nos || v_changed);
    if p_action = 'reinstate' then
        perform ledger_data.resume_extraction(v_tenant);
    else
        v_named_nos := array(select unnest(ledger_data.targeted_by_products(v_tenant, p_kind, t)) from unnest(p_targets) t);
        perform ledger_data.reconsider_merges(
            e, ledger_data.groundless_merges(v_tenant, v_named_nos), 'its grounds were withdrawn'
        );
        -- Such an answer would not be served again, since its evidence has changed. It is not kept either.
        update ledger_data.model_calls set reply = null
        where tenant_id = v_tenant and slot is not null and reply is not null and document_ids && array(
            select document_id from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_changed)
            union
            select d.document_id from unnest(p_targets) target, ledger_data.targeted_documents(v_tenant, p_kind, target) d
        );
    end if;
    perform ledger_data.enqueue_names(v_tenant, v_withdrawal_nos) where p_kind <> 'claim';
    return (select count(*) from unnest(v_changed) n where v_visible @> n);
end
$$;
