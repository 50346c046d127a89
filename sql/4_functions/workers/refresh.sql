-- Stores the facts of these records, and queues the records for the graphs.
-- With p_job_no, a fact that was stored after that job had been queued is left alone. In a large load, a fact with a long
-- history would otherwise be judged again by every job.
create or replace function ledger_data.refresh(p_record_nos bigint[], p_now timestamptz, p_actor text, p_job_no bigint default null)
returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_seen_no bigint;
    v_fellows bigint[];
    v_done bigint[];
    v_backlog bigint;
    v_amended bigint[];
    v_rewritten bigint[];
    v_settings jsonb;
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'project');
    -- A job that tells of a change to claims is queued under the `decide` lock. So once a later decision is sealed, that
    -- change has committed, and has its ledger time. (`refill` takes no such lock, but it empties stored_spans.)
    select d.record_no into v_seen_no from ledger_data.decisions d cross join ledger_data.known_by(v_tenant, d.entry_no, 'infinity')
    where d.tenant_id = v_tenant order by d.record_no desc limit 1;
    r := ledger_data.reading_for(v_tenant, ledger_data.all_scopes(v_tenant), p_now);
    v_fellows := ledger_data.fellow_claims(r, p_record_nos);
    v_done := array(
        select claim_no from ledger_data.stored_spans where tenant_id = v_tenant and claim_no = any(v_fellows) and seen_no > p_job_no
    );
    if v_done <> '{}' then
        v_done := ledger_data.fellow_claims(r, v_done);
        v_fellows := array(select unnest(v_fellows) except select unnest(v_done));
        -- While a job lists a retracted claim, no graph may be read: see `graph_lags_withdrawal`.
        v_done := array(select unnest(v_done) except (
            select n from unnest(p_record_nos) n, ledger_data.latest_decision(v_tenant, n, null) d where d.state = 'retracted'
        ));
    end if;
    v_settings := jsonb_build_object('seen_by', p_actor, 'shape', ledger_data.shape_of(r));

    -- Later jobs pass over a fact that was stored whole, but would each amend it again. So a large backlog amends none.
    select sum(size) into v_backlog from (
        select size from ledger_data.jobs where tenant_id = v_tenant and queue = 'project' and job_no > p_job_no limit 1000
    ) later;
    if coalesce(v_backlog, 0) < 10000 then
        -- The records of `expire` and `decay` only say which facts are due.
        select * into v_amended, v_rewritten
        from ledger_data.amend_facts(r, v_fellows, case p_actor when 'project' then p_record_nos end);
    end if;
    if v_amended is not null then
        perform ledger_data.enqueue(
            v_tenant, 'graph', array(select unnest(p_record_nos) intersect select unnest(v_amended) union select unnest(v_rewritten)),
            p_settings => v_settings || '{"lists_changes": true}'
        );
        v_fellows := array(select unnest(v_fellows) except select unnest(v_amended));
    end if;
    perform ledger_data.store_facts(r, v_fellows, v_seen_no) where v_fellows <> '{}';
    perform ledger_data.enqueue(
        v_tenant, 'graph', array(select unnest(p_record_nos) except select unnest(v_done || v_amended) order by 1),
        p_settings => v_settings
    );
end
$$;
call ledger_data.expose('ledger_data.refresh', '{ledger_worker}');
