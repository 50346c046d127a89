-- The visible claims with an entity at either end. The limit keeps a hub as cheap as any other entity.
create function ledger_data.claims_touching(r ledger_data.reading, p_canonical_id text, p_limit integer)
returns table (claim_no bigint, document_id text)
language sql stable as $$
    select c.record_no, c.document_id from ledger_data.members(r, p_canonical_id) m, lateral (
        select record_no, document_id, scopes, entry_no from ledger_data.claims
        where tenant_id = r.tenant_id and subject_id = m.id
        union all
        select record_no, document_id, scopes, entry_no from ledger_data.claims
        where tenant_id = r.tenant_id and object_id = m.id
        offset 0
    ) c
    where c.scopes <@ r.scopes and (r.known_at is null or r.known_at >= (
        select s.known_at from ledger_data.seals s where s.tenant_id = r.tenant_id and s.entry_no = c.entry_no
    ))
    limit p_limit
$$;
