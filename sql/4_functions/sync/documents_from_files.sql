-- The standing documents that the caller may see, and that were last read from these files or from within these folders.
-- Places are file: URIs with no closing slash. Those that were first stored from p_before on are left out.
create or replace function ledger_data.documents_from_files(p_places text[], p_before timestamptz)
returns table (
    document_id text, source_id text, scopes text[], stored_at timestamptz, is_deleted boolean, revision text,
    published_at timestamptz, is_stated boolean, file text, is_ingested boolean, is_message boolean
)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
    v_ids text[];
    v_place text;
    v_first text;
begin
    foreach v_place in array p_places loop
        v_first := left(v_place, 1000);
        -- The characters that can follow a place, # and /, both come before 0.
        v_ids := array(
            select distinct t.document_id from ledger_data.document_details t
            where t.tenant_id = v_tenant and coalesce(t.read_from, t.uri) like 'file:%' and t.scopes <@ v_scopes
                and left(coalesce(t.read_from, t.uri), 1000) collate "C" between v_first and v_first || '0'
        );
        return query
        select d.document_id, d.source_id, d.scopes, d.recorded_at, x.is_deleted, l.revision, l.published_at, l.is_stated,
            l.file, l.is_ingested, l.is_message
        from ledger_data.documents d, ledger_data.last_nonempty_text(v_tenant, d.document_id, 'infinity') l,
            ledger_data.is_deleted(v_tenant, d.document_id) x
        where d.tenant_id = v_tenant and d.document_id = any(v_ids) and d.kind = 'document' and d.recorded_at < p_before
            and (starts_with(l.file || '#', v_place || '#') or starts_with(l.file, v_place || '/'))
            and not exists (select from ledger_data.origin_withdrawal(v_tenant, d.document_id))
        order by d.record_no;
    end loop;
end
$$;
call ledger_data.expose('ledger_data.documents_from_files', '{ledger_service, ledger_worker}');
