-- Terms that no visible item holds are left out.
create or replace function ledger_data.weigh_terms(r ledger_data.reading, p_kind text, p_terms text[])
returns ledger_data.term_statistics
language plpgsql stable as $$
declare
    v_items float8;
    s ledger_data.term_statistics;
begin
    select sum(items), greatest(sum(length) / sum(items), 1) into v_items, s.mean_length from ledger_data.search_totals
    where tenant_id = r.tenant_id and kind = p_kind and scopes <@ r.scopes;
    select array_agg(term order by n, term), array_agg(rarity order by n, term), array_agg(n order by n, term),
        array_agg(ledger_data.bm25(rarity, top_frequency, least_length, s.mean_length) order by n, term)
    into s.terms, s.rarities, s.items, s.ceilings
    from (
        select term, sum(items) as n, max(top_frequency) as top_frequency, min(least_length) as least_length
        from ledger_data.search_postings
        where tenant_id = r.tenant_id and kind = p_kind and term = any(p_terms) and scopes <@ r.scopes
        group by term
    ) counted, lateral (select ledger_data.rarity(n, v_items) / ln(1 + v_items) as rarity) weighed;
    return s;
end
$$;
