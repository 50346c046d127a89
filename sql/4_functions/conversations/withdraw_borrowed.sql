-- Once documents or sources have been retracted or reinstated, does the same to the claims that borrowed from their
-- messages. Returns how many of the caller's visible claims changed state.
create or replace function ledger_data.withdraw_borrowed(p_action text, p_kind text, p_targets text[], p_actor text) returns integer
language plpgsql as $$
declare
    c_reason constant text := 'its words came from an earlier message';
    v_tenant text := ledger_data.writing_tenant();
    v_reach text[] := ledger_data.reach();
    v_scopes text[] := ledger.scopes();
    v_all_scopes text[] := ledger_data.all_scopes(v_tenant);
    v_ids text[] := array(
        select d.document_id from unnest(p_targets) target, ledger_data.targeted_documents(v_tenant, p_kind, target) d
        where ledger_data.covers(v_reach, d.scopes)
    );
    v_nos bigint[] := ledger_data.borrowed_from(v_tenant, v_ids);
    v_conversation text;
    v_still bigint[];
    v_withdrawal_nos bigint[];
    v_changed bigint[];
    e ledger_data.entry;
begin
    if v_nos = '{}' then
        return 0;
    end if;
    if p_action = 'reinstate' then
        for v_conversation in select distinct m.conversation from unnest(v_ids) id, ledger_data.message_of(v_tenant, id) m loop
            v_ids := array(
                select t.document_id from ledger_data.turns_of_conversation(v_tenant, v_conversation, v_all_scopes) t
                where exists (select from ledger_data.origin_withdrawal(v_tenant, t.document_id) offset 0)
            );
            v_still := ledger_data.borrowed_from(v_tenant, v_ids);
            v_nos := array(select unnest(v_nos) except select unnest(v_still));
        end loop;
    end if;
    -- One that was retracted for a reason of its own stays so.
    v_nos := array(
        select c.record_no from ledger_data.claims c left join ledger_data.withdrawal(v_tenant, 'claim', c.claim_id) w on true
        where c.tenant_id = v_tenant and c.record_no = any(v_nos)
            and case p_action when 'retract' then w.reason is null else w.reason = c_reason end
    );
    if v_nos = '{}' then
        return 0;
    end if;
    e := ledger_data.open_entry(v_tenant, p_actor);
    with written as (
        insert into ledger_data.withdrawals
        with borrowed as materialized (
            select scopes, claim_id from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_nos)
        )
        select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), p_action, 'claim', claim_id, c_reason from borrowed
        returning record_no
    )
    select array_agg(record_no) into v_withdrawal_nos from written;
    v_changed := ledger_data.apply_rulings(e, p_action, v_nos);
    perform ledger_data.enqueue(v_tenant, 'validate', v_withdrawal_nos || v_changed);
    v_ids := array(select document_id from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_changed));
    update ledger_data.model_calls set reply = null
    where tenant_id = v_tenant and slot is not null and reply is not null and document_ids && v_ids;
    return (select count(*) from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_changed) and scopes <@ v_scopes);
end
$$;
