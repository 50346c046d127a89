-- The extracted events that an export carries.
create or replace function ledger_data.restore_events(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    v_numbers bigint[] := ledger_data.draw_numbers(jsonb_array_length(p_rows));
    v_outcomes ledger_data.outcome[];
    v_written bigint[];
    v_record_nos bigint[];
    v_rows ledger_data.events[];
begin
    with checked as materialized (
        select g.*, c.scopes, c.revision_no, refusal.*
        from jsonb_to_recordset(p_rows) g (
            line integer, event_id text, source_document_id text, source_revision text, extractor_version text,
            span_start integer, span_end integer, type text, time timestamptz, participants text[], description text
        )
        cross join ledger_data.cited_revision(v_tenant, g.source_document_id, g.source_revision, false) c
        left join lateral (
            select c.field, c.reason where c.reason is not null
            union all
            select 'source_span', format('it ends at %s, but the text has only %s characters', g.span_end, c.length)
            where g.span_end > c.length
            union all
            select 'extractor_version', reason
            from ledger_data.withdrawal_refusal(v_tenant, 'extractor', g.extractor_version, c.scopes)
            union all
            select 'event_id', 'this id is in use by another event; choose another' from ledger_data.events
            where tenant_id = v_tenant and event_id = g.event_id and document_id <> g.source_document_id
            limit 1
        ) refusal on true
    )
    select array_agg((line, event_id, 'refused', field, reason)::ledger_data.outcome), array_agg(record_no),
        array_agg((
            e.*, scopes, record_no, gen_random_uuid(), event_id, source_document_id, revision_no, type, time,
            participants, description, span_start, span_end, extractor_version
        )::ledger_data.events) filter (where reason is null)
    into v_outcomes, v_record_nos, v_rows
    from (select *, v_numbers[row_number() over (order by line)] as record_no from checked) numbered;
    with written as (
        insert into ledger_data.events select * from unnest(v_rows) order by event_id
        on conflict (tenant_id, event_id) do nothing
        returning record_no
    )
    select array(select record_no from written) into v_written;
    perform ledger_data.enqueue(v_tenant, 'project', v_written);
    return query
    select o.line, o.id, case when o.reason is not null then o.status
        when o.record_no in (select unnest(v_written)) then 'created' else 'present' end, o.field, o.reason
    from unnest(v_outcomes, v_record_nos) o (line, id, status, field, reason, record_no);
end
$$;
call ledger_data.expose('ledger_data.restore_events', '{ledger_reviewer}');
