-- How an entity is named: by the latest record under its own id or, with none, under an id merged into it.
-- But what a speaker is called in a chat, such as "User", does not replace a name that was supplied for them.
create or replace function ledger_data.entity_record(r ledger_data.reading, p_scopes text[], p_canonical_id text)
returns table (
    entity_id text, name text, type text, description text, identifiers jsonb, document_id text, extractor_version text
)
language sql stable as $$
    select latest.entity_id, coalesce(given.name, latest.name), coalesce(given.type, latest.type),
        coalesce(given.description, latest.description),
        case when given.name is null then latest.identifiers else given.identifiers end,
        case when given.name is null then latest.document_id else given.document_id end,
        case when given.name is null then latest.extractor_version end
    from (select * from ledger_data.entity_records(r, p_scopes, p_canonical_id) limit 1) latest
    left join lateral (
        select e.name, e.type, e.description, e.identifiers, e.document_id from ledger_data.entities e
        cross join ledger_data.known_by(r.tenant_id, e.entry_no, r.known_at)
        where latest.identifiers ? 'of_speaker' and e.tenant_id = r.tenant_id and e.entity_id = latest.entity_id
            and e.extractor_version is null and (e.entity_id like 'user:%' or e.entity_id like '%#%')
            and e.scopes <@ p_scopes and e.name <> e.entity_id
            and (e.document_id is null or not exists (
                select from ledger_data.origin_withdrawal(r.tenant_id, e.document_id, null, r.known_at)
            ))
        order by e.entry_no desc, e.record_no desc limit 1
    ) given on true
$$;
