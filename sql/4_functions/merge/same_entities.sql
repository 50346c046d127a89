-- These ids, with all that are one entity with any of them.
create or replace function ledger_data.same_entities(r ledger_data.reading, p_entity_ids text[]) returns text[]
language plpgsql stable as $$
begin
    if r.merges_no is null then
        return p_entity_ids;
    end if;
    return array(
        select m.id
        from (select distinct c.id from unnest(p_entity_ids) given, ledger_data.canonical(r, given) c) roots,
            ledger_data.members(r, roots.id) m
    );
end
$$;
