-- The user's descriptions and then the latest, without repeats. The limit holds for each set of scopes, so that
-- what a reader gets never depends on what is hidden from them.
create or replace function ledger_data.standing_descriptions(r ledger_data.reading, p_entity_ids text[], p_limit integer)
returns setof ledger_data.entities
language plpgsql stable as $$
declare
    v_taken jsonb := '{}';
    v_here jsonb;
    e ledger_data.entities;
begin
    for e in
        select * from ledger_data.entities
        where tenant_id = r.tenant_id and entity_id = any(p_entity_ids) and scopes <@ r.scopes and description ~ '\S'
        order by extractor_version is not null, record_no desc
    loop
        v_here := coalesce(v_taken -> e.scopes::text, '[]');
        continue when jsonb_array_length(v_here) >= p_limit or v_here ? e.description;
        continue when not ledger_data.record_stands(e);
        v_taken := v_taken || jsonb_build_object(e.scopes::text, v_here || to_jsonb(e.description));
        return next e;
    end loop;
end
$$;
