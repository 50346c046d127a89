-- The items nearest to a query by cosine, nearest first. `p_allowed`, unless null, holds the only ones to look at.
create or replace function ledger_data.nearest(
    r ledger_data.reading, p_kind text, p_model text, p_query halfvec, p_allowed bigint[], p_limit bigint
) returns bigint[]
language plpgsql stable as $$
begin
    if p_query is null or p_limit = 0 then
        return '{}';
    elsif p_allowed is not null then
        return array(
            select item_no from ledger_data.stored_vectors(r.tenant_id, p_model, p_kind)
            where item_no = any(p_allowed) and scopes <@ r.scopes
            order by ledger_data.similarity(embedding, p_query) desc, item_no limit p_limit
        );
    end if;
    return array(
        select item_no from ledger_data.stored_vectors(r.tenant_id, p_model, p_kind) where scopes <@ r.scopes
        order by ledger_data.similarity(embedding, p_query) desc, item_no limit p_limit
    );
end
$$;
