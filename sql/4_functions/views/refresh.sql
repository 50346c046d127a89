-- Brings the stored facts into line for the facts of these records, records transitions, and leaves the changes for
-- write_graphs. It runs while the job before it writes its graphs. If that job has not got so far, or has died,
-- this raises LG005: then write the graphs, and call it again.
-- With p_job_no, a fact that was stored after that job had been queued is left alone. In a large load, a fact with a long
-- history would otherwise be worked out again by every job.
create or replace function ledger_data.refresh(
    p_record_nos bigint[], p_audience_no bigint, p_now timestamptz, p_actor text, p_job_no bigint default null
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_seen_no bigint;
    v_fellows bigint[];
    v_fresh bigint[];
    v_touched bigint[];
    v_gone ledger_data.facts[];
    v_versions ledger_data.projected_version[];
    v_changes ledger_data.graph_changes[];
    v_done text[] := '{}';
    a ledger_data.audiences;
    e ledger_data.entry;
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'project');
    -- A job that tells of a change to claims is queued under the `decide` lock, so any later decision shows that it committed.
    v_seen_no := coalesce((select max(record_no) from ledger_data.decisions where tenant_id = v_tenant), 0);
    perform ledger_data.sync_audiences(v_tenant);
    e := ledger_data.open_entry(v_tenant, p_actor);
    r := ledger_data.reading_for(v_tenant, ledger_data.all_scopes(v_tenant), p_now);
    v_fellows := ledger_data.fellow_claims(r, p_record_nos);
    for a in
        select * from ledger_data.audiences where tenant_id = v_tenant order by cardinality(scopes), audience_no
    loop
        if p_audience_no is null or a.audience_no = p_audience_no then
            r.scopes := a.scopes;
            v_fresh := array(
                select fact_no from ledger_data.facts
                where tenant_id = v_tenant and audience_no = a.audience_no and fact_no = any(v_fellows) and seen_no > p_job_no
            );
            v_touched := case when v_fresh = '{}' then v_fellows else array(
                select unnest(v_fellows) except select unnest(ledger_data.fellow_claims(r, v_fresh)) order by 1
            ) end;
            select * into v_gone, v_versions from ledger_data.store_facts(r, a.audience_no, v_touched, v_seen_no);
            perform ledger_data.record_transitions(e, a, v_versions, v_done, r.valid_at);
            perform ledger_data.note_changed_facts(a, v_touched, v_gone);
            if ledger_data.graph_state(a.graph_name) = 'ready' then
                v_changes := v_changes
                    || (v_tenant, a.audience_no, r, v_touched, p_record_nos, v_gone, v_versions)::ledger_data.graph_changes;
            end if;
        end if;
        v_done := v_done || a.scopes::text;
    end loop;
    perform ledger_data.await_graphs(v_tenant);
    insert into ledger_data.graph_changes select * from unnest(v_changes);
end
$$;
call ledger_data.expose('ledger_data.refresh', '{ledger_worker}');
