-- No row if the chunk is gone or withdrawn, or this extractor version has read its text. Unless it was asked to read
-- again, that may have been under another vocabulary.
create or replace function ledger_data.chunk_to_extract(p_chunk_no bigint, p_extractor_version text)
returns table (
    document_id text, title text, published_at timestamptz, span_start integer, text text, id_salt text, context text,
    chunk_no bigint, utc_offset integer
)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_is_reread boolean := exists (
        select from ledger_data.unread_chunks u
        where u.tenant_id = v_tenant and u.chunk_no = p_chunk_no and u.settings -> 'reread' = 'true'
    );
    c ledger_data.chunks;
begin
    select * into c from ledger_data.chunks k where k.tenant_id = v_tenant and k.chunk_no = p_chunk_no;
    if not found or exists (select from ledger_data.origin_withdrawal(v_tenant, c.document_id)) or exists (
        select from ledger_data.extractions x
        where x.tenant_id = v_tenant and x.document_id = c.document_id and x.chunk_digest = c.digest
            and (x.extractor_version = p_extractor_version or not v_is_reread
                and ledger_data.is_same_reader(x.extractor_version, p_extractor_version)
                and not exists (select from ledger_data.withdrawal(v_tenant, 'extractor', x.extractor_version, c.scopes)))
    ) then
        return;
    elsif exists (select from ledger_data.withdrawal(v_tenant, 'extractor', p_extractor_version, c.scopes)) then
        raise sqlstate 'LG001' using message = format(
            'Extractor version %s is retracted. Change the model or its settings, or reinstate it.', p_extractor_version
        );
    end if;
    return query
    select c.document_id,
        ledger_data.title_of(v_tenant, c.revision_no, null),
        (select min(p.published_at) from ledger_data.publications p
            where p.tenant_id = v_tenant and p.revision_no = c.revision_no and p.is_stated),
        c.span_start, ledger_data.quote(v_tenant, c.revision_no, c.span_start, c.span_end),
        (select s.secret::text from ledger_data.id_salts s where s.tenant_id = v_tenant), c.context, c.chunk_no,
        (select o.utc_offset from ledger_data.writers_offset(v_tenant, c.revision_no) o);
end
$$;
call ledger_data.expose('ledger_data.chunk_to_extract', '{ledger_worker}');
