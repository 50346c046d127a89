-- Each event's payload must already be stored as the document of the same id.
create or replace function ledger_data.add_events(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    v_written bigint[];
begin
    with written as (
        insert into ledger_data.events
        with given as materialized (
            select g.*, v.scopes, v.document_id, v.record_no as revision_no
            from jsonb_to_recordset(p_rows) g (event_id text, type text, time timestamptz, participants text[]),
                lateral (
                    select * from ledger_data.revisions
                    where tenant_id = v_tenant and document_id = g.event_id and ledger_data.holds(scopes) limit 1
                ) v
        )
        select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), event_id, document_id, revision_no, type,
            time, participants
        from given
        order by event_id
        on conflict (tenant_id, event_id) do nothing
        returning record_no
    )
    select array_agg(record_no) into v_written from written;
    perform ledger_data.enqueue(v_tenant, 'project', v_written);

    return query
    select g.line, g.event_id,
        case when not s.is_same then 'refused' when s.entry_no = e.entry_no then 'created' else 'present' end,
        case when not s.is_same then 'event_id' end,
        case when not s.is_same then 'this event is stored with another type or participants; give this one a new id' end
    from jsonb_to_recordset(p_rows) g (line integer, event_id text, type text, participants text[]),
        lateral (
            select entry_no, (type, participants) is not distinct from (g.type, g.participants) as is_same
            from ledger_data.events
            where tenant_id = v_tenant and event_id = g.event_id and ledger_data.holds(scopes) offset 0
        ) s;
end
$$;
call ledger_data.expose('ledger_data.add_events', '{ledger_service}');
