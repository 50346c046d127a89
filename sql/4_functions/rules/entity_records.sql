-- What names a canonical entity, under any of its ids, for a holder of these scopes. Withdrawn records do not count.
create or replace function ledger_data.entity_records(
    r ledger_data.reading, p_scopes text[], p_canonical_id text, p_with_bare boolean default false
) returns table (
    entity_id text, name text, type text, description text, identifiers jsonb, document_id text, extractor_version text
)
language sql stable as $$
    select e.* from ledger_data.members(r, p_canonical_id, p_scopes) m, lateral (
        select entity_id, name, type, description, identifiers, document_id, extractor_version from ledger_data.entities e
        cross join ledger_data.known_by(r.tenant_id, e.entry_no, r.known_at)
        where e.tenant_id = r.tenant_id and e.entity_id = m.id and e.scopes <@ p_scopes
            and (p_with_bare or not ledger_data.is_bare(e.entity_id, e.name, e.type, e.description, e.identifiers, e.document_id, e.extractor_version))
            and (e.document_id is null or not exists (
                select from ledger_data.origin_withdrawal(r.tenant_id, e.document_id, e.extractor_version, r.known_at)
            ))
        order by e.entry_no desc, e.record_no desc
    ) e
$$;
