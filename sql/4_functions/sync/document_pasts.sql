-- For each of these documents that is stored where the caller may see it: its latest deletion, the latest date that was
-- stated for a text of it, and the files that the given revision was read from.
create or replace function ledger_data.document_pasts(p_ids text[], p_revisions text[])
returns table (
    document_id text, is_deleted boolean, deleted_at timestamptz, deletion_is_stated boolean, last_stated_at timestamptz,
    files text[]
)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
    v_revisions jsonb := jsonb_object(p_ids, p_revisions);
begin
    return query
    select d.document_id, x.is_deleted, deletion.published_at, deletion.is_stated,
        (
            select max(p.published_at) from ledger_data.publications p
            where p.tenant_id = v_tenant and p.document_id = d.document_id and p.is_stated and p.revision_no <> deletion.revision_no
        ),
        array(
            select distinct coalesce(t.read_from, t.uri) from ledger_data.document_details t
            where t.tenant_id = v_tenant and t.document_id = d.document_id and t.revision = v_revisions ->> d.document_id
                and coalesce(t.read_from, t.uri) like 'file:%'
        )
    from ledger_data.documents d
    cross join ledger_data.is_deleted(v_tenant, d.document_id) x
    left join lateral (
        select p.published_at, p.is_stated, p.revision_no from ledger_data.revisions v, ledger_data.publications p
        where v.tenant_id = v_tenant and v.document_id = d.document_id and v.revision = ledger_data.empty_revision()
            and p.tenant_id = v_tenant and p.revision_no = v.record_no
        order by p.published_at desc, p.record_no desc limit 1
    ) deletion on true
    where d.tenant_id = v_tenant and d.document_id = any(p_ids) and d.scopes <@ v_scopes;
end
$$;
call ledger_data.expose('ledger_data.document_pasts', '{ledger_service, ledger_worker}');
