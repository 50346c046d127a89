-- Brings one audience's graph or, with a null, every one into line for these records, and records transitions.
-- p_shape is that under which their facts were stored. With a null, the facts are judged again.
-- p_lists_changes says that the versions of the facts' other claims are stored as they were.
create or replace function ledger_data.write_graphs(
    p_record_nos bigint[], p_audience_no bigint, p_now timestamptz, p_actor text, p_shape bigint,
    p_lists_changes boolean default false
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_fellows bigint[];
    v_gone ledger_data.graph_facts[];
    v_versions ledger_data.projected_version[];
    v_is_copy boolean;
    v_kept ledger_data.kept_claim[];
    v_facts ledger_data.fact_row[];
    v_rows ledger_data.version_row[];
    v_claim_nos bigint[];
    v_done text[] := '{}';
    a ledger_data.audiences;
    e ledger_data.entry;
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'graph');
    perform ledger_data.sync_audiences(v_tenant);
    e := ledger_data.open_entry(v_tenant, p_actor);
    r := ledger_data.reading_for(v_tenant, ledger_data.all_scopes(v_tenant), p_now);
    v_fellows := ledger_data.fellow_claims(r, p_record_nos);
    for a in
        select * from ledger_data.audiences where tenant_id = v_tenant order by cardinality(scopes), audience_no
    loop
        if p_audience_no is null or a.audience_no = p_audience_no then
            r.scopes := a.scopes;
            select * into v_facts, v_rows, v_kept, v_is_copy
            from ledger_data.audience_rows(r, a.audience_no, v_fellows, p_shape, case when p_lists_changes then p_record_nos end);
            v_claim_nos := case when v_kept = '{}' then v_fellows
                else array(select unnest(v_fellows) except select claim_no from unnest(v_kept)) end;
            select * into v_gone, v_versions
            from ledger_data.replace_graph_facts(r, a.audience_no, v_claim_nos, v_facts, v_rows, v_is_copy);
            perform ledger_data.record_transitions(e, a, v_versions, v_done, r.valid_at);
            perform ledger_data.note_changed_facts(a, v_claim_nos, v_gone);
            perform ledger_data.project_graph(r, a, v_claim_nos, p_record_nos, v_gone, v_versions, v_kept)
            where ledger_data.graph_state(a.graph_name) = 'ready';
        end if;
        v_done := v_done || a.scopes::text;
    end loop;
end
$$;
call ledger_data.expose('ledger_data.write_graphs', '{ledger_worker}');
