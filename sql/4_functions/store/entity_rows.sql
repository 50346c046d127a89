-- The rows of those of these entities that the reading finds named, or mentioned by a claim or an event.
create or replace function ledger_data.entity_rows(r ledger_data.reading, p_entity_ids text[])
returns setof ledger_data.entity_row
language plpgsql stable as $$
begin
    return query
    select r.tenant_id, r.scopes, given.id, m.id, coalesce(e.name, given.id), e.type, e.description, e.identifiers
    from unnest(p_entity_ids) given (id)
    left join ledger_data.merged_into(r, given.id) m on true
    left join ledger_data.entity_record(r, r.scopes, given.id) e on true
    where e.entity_id = given.id
        or exists (select from ledger_data.mentioning_scopes(r.tenant_id, given.id) s where s.scopes <@ r.scopes offset 0);
end
$$;
