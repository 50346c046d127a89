-- The texts of the first of these revisions: as many as fit in p_characters, and at least one.
create or replace function ledger_data.revision_texts(p_document_ids text[], p_revisions text[], p_characters integer)
returns table (document_id text, text text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
begin
    return query
    select document_id, convert_from(body, 'UTF8') collate "default"
    from (
        select v.*, given.place, sum(v.length) over (order by given.place) as so_far
        from unnest(p_document_ids, p_revisions) with ordinality given (id, revision, place), lateral (
            select r.document_id, r.length, r.body from ledger_data.revisions r
            where r.tenant_id = v_tenant and r.document_id = given.id and r.revision = given.revision and r.scopes <@ v_scopes
            offset 0
        ) v
    ) sized
    where place = 1 or so_far <= p_characters;
end
$$;
call ledger_data.expose('ledger_data.revision_texts', '{ledger_analyst, ledger_service, ledger_worker}');
