-- The preferences of a load folder, in order. Their claims need not be accepted, since the workers have yet to see them.
-- A claim that was ever preferred here stays as it is, so that loading again undoes nothing.
create or replace function ledger_data.restore_preferences(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_claim_no bigint;
    v_scopes text[];
    v_written bigint[] := '{}';
    e ledger_data.entry;
    g record;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    e := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    for g in select * from jsonb_to_recordset(p_rows) p (line integer, claim_id text, reason text) loop
        select record_no, scopes into v_claim_no, v_scopes from ledger_data.claims
        where tenant_id = v_tenant and claim_id = g.claim_id;
        if v_claim_no is null or not ledger_data.holds(v_scopes) then
            return next (g.line, g.claim_id, 'refused'::text, 'claim_id'::text, 'there is no such claim within your scopes'::text);
        elsif exists (select from ledger_data.preferences where tenant_id = v_tenant and claim_no = v_claim_no) then
            return next (g.line, g.claim_id, 'present'::text, null::text, null::text);
        else
            insert into ledger_data.preferences values (e.*, v_scopes, default, default, v_claim_no, g.claim_id, true, g.reason);
            v_written := v_written || v_claim_no;
            return next (g.line, g.claim_id, 'created'::text, null::text, null::text);
        end if;
    end loop;
    perform ledger_data.enqueue(v_tenant, 'project', v_written);
end
$$;
call ledger_data.expose('ledger_data.restore_preferences', '{ledger_reviewer}');
