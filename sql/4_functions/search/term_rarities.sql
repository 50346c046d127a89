-- BM25's statistics within a reading's scopes. A rarity is scaled so that a term of one item has about 1.
create function ledger_data.term_rarities(
    r ledger_data.reading, p_kind text, p_terms text[], out rarities jsonb, out mean_length float8
)
language plpgsql stable as $$
declare
    v_items float8;
begin
    select sum(items), greatest(sum(length) / sum(items), 1) into v_items, mean_length from ledger_data.search_totals
    where tenant_id = r.tenant_id and kind = p_kind and scopes <@ r.scopes;
    select jsonb_object_agg(wanted, ln(1 + (v_items - n + 0.5) / (n + 0.5)) / ln(1 + v_items)) into rarities
    from unnest(p_terms) wanted, lateral (
        select count(*) as n from ledger_data.search_postings
        where tenant_id = r.tenant_id and kind = p_kind and term = wanted and scopes <@ r.scopes
    ) counted
    where n > 0;
end
$$;
