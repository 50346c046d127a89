-- Gives a document other scopes, another source, or both. A null keeps what it has. The id of a file that is stored as
-- many documents stands for them all. Returns how many documents changed.
create or replace function ledger_data.move(p_document_id text, p_scopes text[], p_source_id text, p_reason text, p_actor text)
returns integer
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[] := case when p_scopes is not null then ledger_data.scope_set(p_scopes) end;
    v_ids text[];
    v_parts text[];
    v_sets text[];
    v_count integer := 0;
    alike record;
begin
    if v_scopes = '{}' then
        raise sqlstate 'LG001' using message = 'A document needs at least one scope. To keep its own, leave policy_scope out.';
    elsif not ledger_data.holds(coalesce(v_scopes, '{}')) then
        raise insufficient_privilege using message = 'To move a document, you must hold both its present scopes and its new ones.';
    end if;
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['decide', 'project', 'graph', 'embed']) name;
    v_ids := array(
        select document_id from ledger_data.documents
        where tenant_id = v_tenant and document_id = p_document_id and ledger_data.holds(scopes)
    );
    if v_ids = '{}' then
        v_ids := array(
            select document_id from ledger_data.documents
            where tenant_id = v_tenant and starts_with(document_id, p_document_id || '#') and ledger_data.holds(scopes)
        );
    end if;
    if v_ids = '{}' then
        raise sqlstate 'LG002' using message = format(
            'There is no document %L in tenant %s within your scopes.', p_document_id, v_tenant
        );
    end if;
    v_parts := ledger_data.parts_of(v_tenant, ledger.scopes(), array[p_document_id]);
    if p_source_id is not null and exists (select from unnest(v_parts) id where starts_with(id, p_document_id || '#source=')) then
        raise sqlstate 'LG001' using message = format(
            'The rows of %L name their own sources, and one move would make them all one. To rename a source, move its '
            'part, such as %L.', p_document_id, v_parts[1]
        );
    end if;
    v_sets := array(
        select distinct scopes::text from ledger_data.documents where tenant_id = v_tenant and document_id = any(v_ids || v_parts)
        order by 1
    );
    if v_scopes is not null and cardinality(array_remove(v_sets, v_scopes::text)) > 1 then
        raise sqlstate 'LG001' using message = format(
            'The parts of %L have different scopes: %s. One move would show them all to the same readers. Move each '
            'part by its own id, or hold only the scopes of those that should move.', p_document_id, array_to_string(v_sets, ', ')
        );
    end if;
    v_ids := v_ids || ledger_data.copies_of(v_tenant, ledger.scopes(), 'document', v_ids);
    -- These row locks wait for writers that are citing the documents, and hold off new ones.
    perform from ledger_data.documents where tenant_id = v_tenant and document_id = any(v_ids) order by document_id for update;
    perform from ledger_data.revisions where tenant_id = v_tenant and document_id = any(v_ids) for update;
    for alike in
        select scopes, array_agg(document_id order by record_no) as ids from ledger_data.documents
        where tenant_id = v_tenant and document_id = any(v_ids) and (scopes <> v_scopes or source_id <> p_source_id)
        group by scopes
    loop
        perform ledger_data.move_documents(
            v_tenant, alike.ids, alike.scopes, coalesce(v_scopes, alike.scopes), p_source_id, p_reason, p_actor
        );
        v_count := v_count + cardinality(alike.ids);
    end loop;
    return v_count;
end
$$;
call ledger_data.expose('ledger_data.move', '{ledger_reviewer}');
