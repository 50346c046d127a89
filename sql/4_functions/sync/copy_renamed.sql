-- Gives the documents of renamed files the histories of their old names: texts, claims, checks and reviews, each with its
-- first dates. So no model reads them again, and an old file does not pass for news. The old documents stay as they
-- are. Returns the new ids that were made. It passes over those that `add_documents` would refuse.
create or replace function ledger_data.copy_renamed(p_rows jsonb, p_before timestamptz) returns text[]
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_names jsonb := '{}';
    v_given jsonb := (select jsonb_object_agg(g ->> 'renamed_from', g -> 'document_id') from jsonb_array_elements(p_rows) g);
    v_old_ids text[] := array(select jsonb_object_keys(v_given));
    v_new_ids text[];
    v_barred jsonb;
    v_numbers jsonb;
    alike record;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    v_barred := ledger_data.blind_refusals(v_tenant, p_rows);
    for alike in
        select d.scopes, jsonb_object_agg(d.document_id, v_given -> d.document_id) as names from ledger_data.documents d
        where d.tenant_id = v_tenant and d.document_id = any(v_old_ids) and d.kind = 'document' and ledger_data.holds(d.scopes)
            and not v_barred ? (v_given ->> d.document_id)
            and not exists (select from ledger_data.origin_withdrawal(v_tenant, d.document_id))
            and not exists (select from ledger_data.withdrawal(v_tenant, 'document', v_given ->> d.document_id))
            and not exists (
                select from ledger_data.documents n where n.tenant_id = v_tenant and n.document_id = v_given ->> d.document_id offset 0
            )
        group by d.scopes
    loop
        v_new_ids := array(select value from jsonb_each_text(alike.names));
        v_numbers := ledger_data.store_copies(v_tenant, ledger_data.renamed_rows(v_tenant, alike.names, p_before));
        perform ledger_data.enqueue_moved(v_tenant, v_new_ids, alike.scopes, v_numbers);
        v_names := v_names || alike.names;
    end loop;
    return array(select value from jsonb_each_text(v_names));
end
$$;
call ledger_data.expose('ledger_data.copy_renamed', '{ledger_service}');
