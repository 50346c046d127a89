-- These ids, and every id that may have stood for one of them: a graph may still hold it under any. Some may repeat.
create or replace function ledger_data.ever_known_as(r ledger_data.reading, p_entity_ids text[]) returns text[]
language plpgsql stable as $$
begin
    if r.merges_no is null then
        return p_entity_ids;
    end if;
    return p_entity_ids || array(select distinct other_id from ledger_data.merge_history(r, r.scopes, p_entity_ids));
end
$$;
