-- The retractions of a load folder. An export leaves out what was withdrawn, so a target may not be stored. Its
-- retraction is recorded all the same, and then bars it. A target that was reinstated here stays so.
-- That of a source or an extractor version covers its policy_scope or, with none, all that the caller holds.
create or replace function ledger_data.restore_retractions(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_reach text[];
    v_earlier ledger_data.withdrawals;
    v_written bigint[] := '{}';
    v_no bigint;
    e ledger_data.entry;
    g record;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    e := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    for g in
        select *, kind in ('source', 'extractor') as is_by_scope
        from jsonb_to_recordset(p_rows) w (
            line integer, kind text, target text, reason text, policy_scope text[], source_document_id text
        )
    loop
        g.policy_scope := coalesce(nullif(ledger_data.scope_set(g.policy_scope), '{}'), ledger_data.reach());
        v_reach := case when g.is_by_scope then g.policy_scope else ledger_data.reach() end;
        select * into v_earlier from ledger_data.withdrawals
        where tenant_id = v_tenant and kind = g.kind and target = g.target and (
            not g.is_by_scope or ledger_data.covers(scopes, v_reach)
            or action = 'reinstate' and ledger_data.covers(v_reach, scopes)
        )
        order by entry_no desc, record_no desc limit 1;
        if v_earlier.action = 'move' then
            v_earlier := null;
        end if;
        if not ledger_data.holds(g.policy_scope) then
            return next (g.line, g.target, 'refused'::text, 'policy_scope'::text, 'you do not hold all these scopes'::text);
        elsif v_earlier.target is not null and (g.is_by_scope or ledger_data.holds(v_earlier.scopes)) then
            return next (g.line, g.target, 'present'::text, null::text, case when v_earlier.action = 'reinstate'
                then format('%s %s stays reinstated, as was decided here', g.kind, g.target) end);
        elsif exists (
            select from ledger_data.targeted_scopes(v_tenant, g.kind, g.target) where ledger_data.covers(v_reach, scopes)
        ) then
            perform ledger_data.record_withdrawal('retract', g.kind, array[g.target], g.reason, p_actor, v_reach);
            return next (g.line, g.target, 'created'::text, null::text,
                format('%s %s was stored here, and is now retracted', g.kind, g.target));
        elsif not g.is_by_scope
            and (v_earlier.target is not null or exists (select from ledger_data.targeted_scopes(v_tenant, g.kind, g.target)))
        then
            return next (g.line, g.target, 'refused'::text, 'target'::text, 'this id is in use outside your scopes'::text);
        else
            insert into ledger_data.withdrawals values (
                e.*, g.policy_scope, default, default, 'retract', g.kind, g.target, g.reason, null,
                case when g.kind = 'claim' then g.source_document_id end
            )
            returning record_no into v_no;
            v_written := v_written || v_no;
            perform ledger_data.note_scope_set(e, g.policy_scope) where g.policy_scope <> '{}';
            return next (g.line, g.target, 'created'::text, null::text, null::text);
        end if;
    end loop;
    perform ledger_data.enqueue(v_tenant, 'validate', v_written);
end
$$;
call ledger_data.expose('ledger_data.restore_retractions', '{ledger_reviewer}');
