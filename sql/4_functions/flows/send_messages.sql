-- p_messages lists objects with a body and its document_ids. Each reader of the queue gets its own copy.
create or replace function ledger_data.send_messages(p_route jsonb, p_messages json) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_route ledger_data.route := ledger_data.as_route(p_route);
    v_document_ids text[] := array(
        select distinct unnest(document_ids) from json_to_recordset(p_messages) m (document_ids text[])
    );
    v_erased text;
    v_barred text;
    v_messages ledger_data.messages[];
begin
    -- An erasure that is under way ends first. A later one waits, and finds these messages.
    perform from ledger_data.documents where tenant_id = v_tenant and document_id = any(v_document_ids) for key share;
    select min(id) into v_erased from unnest(v_document_ids) id, ledger_data.withdrawal(v_tenant, 'document', id) w
    where w.action = 'erase';
    select min(value) into v_barred from jsonb_each_text(ledger_data.blind_refusals(
        v_tenant, (select jsonb_agg(jsonb_build_object('document_id', id)) from unnest(v_document_ids) id)
    ));
    if v_barred is not null then
        raise sqlstate 'LG001' using message = 'A message names a document that is not stored: ' || v_barred;
    end if;
    if v_erased is not null then
        raise sqlstate 'LG001' using message = format(
            'The document %s was erased, and takes no messages until a reviewer reinstates it.', quote_literal(v_erased)
        );
    end if;
    v_messages := array(
        select (v_tenant, reader, nextval('ledger_data.numbers'), m.*)::ledger_data.messages
        from json_to_recordset(p_messages) m (document_ids text[], body json), unnest(v_route.readers) reader
    );
    insert into ledger_data.jobs (tenant_id, queue, job_no, flow_id, record_nos, size)
    select v_tenant, queue, job_no, v_route.flow_id, array[job_no], 1 from unnest(v_messages);
    insert into ledger_data.messages select * from unnest(v_messages);
end
$$;
call ledger_data.expose('ledger_data.send_messages', '{ledger_service, ledger_worker}');
