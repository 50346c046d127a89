-- What the publications after a claim's own did to its quote. No row while the document has only one.
create or replace function ledger_data.sighting(c ledger_data.claims)
returns table (renewed_at timestamptz, stated_renewed_at timestamptz, outdated_at timestamptz)
language plpgsql stable as $$
declare
    v_first bigint := (
        select record_no from ledger_data.publications
        where tenant_id = c.tenant_id and revision_no = c.revision_no order by published_at, record_no limit 1
    );
    v_is_held boolean := false;
    p record;
begin
    for p in
        select * from ledger_data.publications
        where tenant_id = c.tenant_id and document_id = c.document_id order by published_at desc, record_no desc
    loop
        exit when p.record_no = v_first;
        continue when v_is_held and not p.is_stated;
        if ledger_data.holds_quote(p.revision_no, c) then
            v_is_held := true;
            renewed_at := coalesce(renewed_at, p.published_at);
            stated_renewed_at := case when p.is_stated then p.published_at end;
            exit when p.is_stated;
        elsif not v_is_held then
            outdated_at := p.published_at;
        end if;
    end loop;
    return next;
end
$$;
