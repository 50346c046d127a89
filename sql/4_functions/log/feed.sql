create or replace function ledger.feed(after bigint default 0, max_rows integer default 1000)
returns table ("position" bigint, known_at timestamptz, kind text, record jsonb)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
begin
    return query
    select l.position, l.known_at, l.kind,
        (select jsonb_object_agg(field, r.body -> field) from unnest(ledger_data.feed_fields(l.kind)) field)
    from ledger_data.log l,
        lateral (
            select r.scopes, r.body::jsonb from ledger_data.records(v_tenant) r
            where r.kind = l.kind and r.record_no = l.record_no offset 0
        ) r
    where l.tenant_id = v_tenant and l.position > after and r.scopes <@ v_scopes
        -- A weight is often given before its source's first document, and must not be missed then.
        and case when l.kind = 'weight' or l.kind = 'withdrawal' and r.body ->> 'kind' = 'source' then coalesce((
            select bool_or(d.scopes <@ v_scopes) from ledger_data.documents d
            where d.tenant_id = v_tenant and d.source_id = coalesce(r.body ->> 'source_id', r.body ->> 'target')
        ), true) else true end
    order by l.position
    limit max_rows;
end
$$;
comment on function ledger.feed is
    'The records after a position, in order. Pass the last position that you saw to resume: nothing is missed.';
call ledger_data.expose('ledger.feed', '{ledger_analyst, ledger_service, ledger_worker}');
