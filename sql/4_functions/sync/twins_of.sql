-- For each new document, the stored ones from files that had its text last, as of p_before, the latest first. They
-- have its source and its very scopes, so nothing passes from one audience to another. A row's or a message's `part`
-- is the end of its id, which a twin shares.
create or replace function ledger_data.twins_of(p_rows jsonb, p_before timestamptz)
returns table (
    new_id text, document_id text, is_deleted boolean, published_at timestamptz, is_stated boolean, file text, is_message boolean,
    is_retracted boolean
)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
    g record;
begin
    for g in
        select w.document_id, w.revision, w.part, w.source_id, ledger_data.scope_set(w.policy_scope) as scopes
        from jsonb_to_recordset(p_rows) w (document_id text, revision text, part text, source_id text, policy_scope text[])
    loop
        continue when (g.scopes <@ v_scopes) is not true;
        return query
        select g.document_id, d.document_id, x.is_deleted, l.published_at, l.is_stated, l.file, l.is_message,
            exists (select from ledger_data.withdrawal(v_tenant, 'document', d.document_id))
        from ledger_data.same_texts(v_tenant, g.scopes, g.revision, g.part, p_before) same, lateral (
            select * from ledger_data.documents o where o.tenant_id = v_tenant and o.document_id = same.document_id offset 0
        ) d, ledger_data.last_nonempty_text(v_tenant, d.document_id, p_before) l, ledger_data.is_deleted(v_tenant, d.document_id) x
        where d.source_id = g.source_id and d.kind = 'document' and l.revision = g.revision and l.file like 'file:%'
            and l.file not like 'file://flow/%'
        order by d.record_no desc;
    end loop;
end
$$;
call ledger_data.expose('ledger_data.twins_of', '{ledger_service}');
