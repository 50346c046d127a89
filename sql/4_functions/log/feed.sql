create function ledger.feed(after bigint default 0, max_rows integer default 1000)
returns table ("position" bigint, known_at timestamptz, kind text, record jsonb)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
begin
    return query
    select l.position, l.known_at, l.kind, ledger_data.public_body(r.body)
    from ledger_data.log l,
        lateral (
            select r.scopes, r.body from ledger_data.records(v_tenant) r
            where r.kind = l.kind and r.record_no = l.record_no offset 0
        ) r
    where l.tenant_id = v_tenant and l.position > after and r.scopes <@ v_scopes
    order by l.position
    limit max_rows;
end
$$;
comment on function ledger.feed is
    'The records after a position, in order. Pass the last position that you saw to resume: nothing is missed.';
